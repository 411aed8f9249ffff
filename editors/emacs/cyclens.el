;;; cyclens.el --- Cyclens through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file from your init file, with `cyclens' on the PATH.
;; It uses LLVM's `llvm-mode', `llvm-mir-mode', `mlir-mode' and `tablegen-mode' where they are installed, and plain
;; modes of its own elsewhere.

;;; Code:

(require 'eglot)

(define-derived-mode cyclens-llvm-mode prog-mode "LLVM"
  "A plain mode for LLVM IR."
  (setq-local comment-start "; ")
  (modify-syntax-entry ?\; "<")
  (modify-syntax-entry ?\n ">"))

(define-derived-mode cyclens-mir-mode prog-mode "MIR"
  "A plain mode for Machine IR."
  (setq-local comment-start "; ")
  (modify-syntax-entry ?\; "<")
  (modify-syntax-entry ?# "<")
  (modify-syntax-entry ?\n ">"))

(define-derived-mode cyclens-mlir-mode prog-mode "MLIR"
  "A plain mode for MLIR."
  (setq-local comment-start "// ")
  (modify-syntax-entry ?/ ". 12")
  (modify-syntax-entry ?\n ">"))

(define-derived-mode cyclens-tablegen-mode prog-mode "TableGen"
  "A plain mode for TableGen."
  (setq-local comment-start "// ")
  (modify-syntax-entry ?/ ". 124")
  (modify-syntax-entry ?* ". 23bn")
  (modify-syntax-entry ?\n ">"))

(pcase-dolist (`(,id ,official ,plain ,files ,banner)
               '(("llvm" llvm-mode cyclens-llvm-mode
                  "\\.\\(ll\\|llir\\)\\'" "\\([;#] \\)?\\*\\*\\* IR Dump ")
                 ("llvm-mir" llvm-mir-mode cyclens-mir-mode
                  "\\.mir\\'" "# Machine code for function ")
                 ("mlir" mlir-mode cyclens-mlir-mode
                  "\\.\\(mlir\\|ttir\\|ttgir\\|fir\\|cir\\)\\'" "// [-/*]+ IR Dump ")
                 ("tablegen" tablegen-mode cyclens-tablegen-mode "\\.td\\'" nil)))
  (let ((mode (if (require official nil t) official plain)))
    (add-to-list 'auto-mode-alist (cons files mode))
    (when banner
      (add-to-list 'magic-mode-alist (cons banner mode))
      ;; A compiler may print its command line or warnings before a log's first banner.
      (add-to-list 'magic-fallback-mode-alist (cons (concat "\\(.*\n\\)*?" banner) mode)))
    ;; Eglot runs one server for a buffer, so another that you have listed for TableGen stays first.
    (add-to-list 'eglot-server-programs `((,mode :language-id ,id) "cyclens" "lsp") (equal id "tablegen"))
    (add-hook (intern (format "%s-hook" mode)) #'eglot-ensure)))

(defun cyclens--run (command &optional at-point)
  "Run the server's COMMAND on this buffer, or AT-POINT, and return its answer."
  (let* ((at (eglot--TextDocumentPositionParams))
         (uri (plist-get (plist-get at :textDocument) :uri))
         (arguments (if at-point (vector uri (plist-get at :position)) (vector uri))))
    (eglot--signal-textDocument/didChange)
    (jsonrpc-request (eglot--current-server-or-lose) :workspace/executeCommand
                     (list :command command :arguments arguments))))

;; Older Eglots lack `window/showDocument', so these commands act on the answer themselves.

(defun cyclens--visit (uri)
  "Show the file at URI."
  (pop-to-buffer (find-file-noselect (eglot--uri-to-path uri))))

(defun cyclens--go-to (location)
  "Move point to LOCATION in this buffer."
  (unless location (user-error "No other pass changed this function's cycles"))
  (goto-char (eglot--lsp-position-to-point (plist-get (plist-get location :range) :start))))

(defun cyclens-graph ()
  "Show the graph of the function at point, as DOT."
  (interactive)
  (cyclens--visit (cyclens--run "cyclens.showGraph" t)))

(defun cyclens-example ()
  "Show an input on which the ring of the pattern named at point goes round."
  (interactive)
  (cyclens--visit (cyclens--run "cyclens.showExample" t)))

(defun cyclens-split ()
  "Show which function and global goes to which part."
  (interactive)
  (cyclens--visit (cyclens--run "cyclens.showSplit")))

(defun cyclens-next-change ()
  "In a pass log, go to the next pass that changed this function's cycles."
  (interactive)
  (cyclens--go-to (cyclens--run "cyclens.nextChange" t)))

(defun cyclens-previous-change ()
  "In a pass log, go to the previous pass that changed this function's cycles."
  (interactive)
  (cyclens--go-to (cyclens--run "cyclens.previousChange" t)))

(provide 'cyclens)
;;; cyclens.el ends here
