-- Cyclens for Neovim 0.12 or later. Copy this file to ~/.config/nvim/plugin/, with `cyclens` on the PATH.

local function head(buffer)
  return buffer and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}
end

-- A compiler may print its command line or warnings before a log's first banner.
local function log_type(_, buffer)
  for _, line in ipairs(head(buffer)) do
    if line:find("^[;#]? ?%*%*%* IR Dump ") then return "llvm" end
    if line:find("^// [-/*]+ IR Dump ") then return "mlir" end
  end
end

-- rustc's .mir is another language, which has no YAML document.
local function mir_type(_, buffer)
  local first = vim.iter(head(buffer)):find(function(line) return line:find("%S") end) or ""
  if not (first:find("^//") or first:find("^fn ")) then return "mir" end
end

-- Left to itself, Neovim takes a .ll file that starts with `define` for a LifeLines report.
vim.filetype.add({
  extension = {
    ll = "llvm", llir = "llvm", mir = mir_type,
    mlir = "mlir", ttir = "mlir", ttgir = "mlir", fir = "mlir", cir = "mlir",
  },
  -- A pass log may have any name. Neovim has a type of its own for .txt.
  pattern = { [".*"] = { log_type, { priority = -math.huge } }, [".*%.txt"] = log_type },
})

vim.lsp.config("cyclens", {
  cmd = { "cyclens", "lsp" },
  filetypes = { "llvm", "mlir", "mir", "tablegen" },
  get_language_id = function(_, filetype) return filetype == "mir" and "llvm-mir" or filetype end,
  settings = {
    cyclens = {
      -- Such as ["endless-cycle"] = "off".
      rules = vim.empty_dict(),
      split = { by = "kernel" },
    },
  },
  on_attach = function(client, buffer)
    vim.lsp.codelens.enable(true, { bufnr = buffer })

    local function command(name, id)
      vim.api.nvim_buf_create_user_command(buffer, name, function()
        local at = vim.lsp.util.make_position_params(0, client.offset_encoding)
        client:exec_cmd({ title = name, command = id, arguments = { at.textDocument.uri, at.position } })
      end, {})
    end
    command("CyclensGraph", "cyclens.showGraph")
    command("CyclensNextChange", "cyclens.nextChange")
    command("CyclensPreviousChange", "cyclens.previousChange")
  end,
})
vim.lsp.enable("cyclens")
