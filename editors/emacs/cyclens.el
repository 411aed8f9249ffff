;;; cyclens.el --- Cyclens through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file from your init file, with `cyclens' on the PATH.
;; It uses LLVM's `llvm-mode' and `mlir-mode' where they are installed, and plain modes of its own elsewhere.

;;; Code:

(require 'eglot)

(define-derived-mode cyclens-llvm-mode prog-mode "LLVM"
  "A plain mode for LLVM IR."
  (setq-local comment-start "; ")
  (modify-syntax-entry ?\; "<")
  (modify-syntax-entry ?\n ">"))

(define-derived-mode cyclens-mlir-mode prog-mode "MLIR"
  "A plain mode for MLIR."
  (setq-local comment-start "// ")
  (modify-syntax-entry ?/ ". 12")
  (modify-syntax-entry ?\n ">"))

(pcase-dolist (`(,id ,files ,official ,plain)
               '(("llvm" "\\.\\(ll\\|llir\\)\\'" llvm-mode cyclens-llvm-mode)
                 ("mlir" "\\.\\(mlir\\|ttir\\|ttgir\\|fir\\|cir\\)\\'" mlir-mode cyclens-mlir-mode)))
  (let ((mode (if (require official nil t) official plain)))
    (add-to-list 'auto-mode-alist (cons files mode))
    (add-to-list 'eglot-server-programs `((,mode :language-id ,id) "cyclens" "lsp"))
    (add-hook (intern (format "%s-hook" mode)) #'eglot-ensure)))

(defun cyclens--run (command)
  "Run the server's COMMAND at point."
  (let* ((at (eglot--TextDocumentPositionParams))
         (uri (plist-get (plist-get at :textDocument) :uri)))
    (jsonrpc-request (eglot--current-server-or-lose) :workspace/executeCommand
                     (list :command command :arguments (vector uri (plist-get at :position))))))

(defun cyclens-graph ()
  "Show the graph of the function at point, as DOT."
  (interactive)
  (cyclens--run "cyclens.showGraph"))

(provide 'cyclens)
;;; cyclens.el ends here
