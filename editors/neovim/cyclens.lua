-- Cyclens for Neovim 0.12 or later. Copy this file to ~/.config/nvim/plugin/, with `cyclens` on the PATH.

-- Left to itself, Neovim takes a .ll file that starts with `define` for a LifeLines report.
vim.filetype.add({
  extension = { ll = "llvm", llir = "llvm", mlir = "mlir", ttir = "mlir", ttgir = "mlir", fir = "mlir", cir = "mlir" },
  -- A pass log may have any name.
  pattern = {
    [".*"] = {
      function(_, buffer)
        local first = buffer and vim.api.nvim_buf_get_lines(buffer, 0, 1, false)[1] or ""
        if first:find("^;? ?%*%*%* IR Dump ") then return "llvm" end
        if first:find("^// [-/*]+ IR Dump ") then return "mlir" end
      end,
      { priority = -math.huge },
    },
  },
})

vim.lsp.config("cyclens", {
  cmd = { "cyclens", "lsp" },
  filetypes = { "llvm", "mlir" },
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
