-- Uses Cyclens as a person would, and prints what Neovim showed. neovim.test.mjs judges it.

local function wait_for(what, probe)
  local found
  assert(vim.wait(60000, function()
    found = probe()
    return found
  end, 20), "Neovim never showed " .. what)
  return found
end

local function codes()
  return vim.tbl_map(function(diagnostic) return diagnostic.code end, vim.diagnostic.get(0))
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

local seen = {}
vim.cmd.edit("unpack.ll")
local source = vim.api.nvim_get_current_buf()
seen.before = wait_for("a diagnostic", function() return #codes() > 0 and codes() end)

vim.fn.search("^run:")
vim.lsp.buf.hover()
seen.hover = text_of(vim.api.nvim_win_get_buf(wait_for("a hover", function() return vim.b.lsp_floating_preview end)))

seen.lens = wait_for("a lens", function()
  return vim.tbl_get(vim.lsp.codelens.get({ bufnr = source }), 1, "lens", "command", "title")
end)
vim.cmd("1")
vim.lsp.codelens.run()
seen.graph = wait_for("the graph", function() return vim.api.nvim_get_current_buf() ~= source and text_of(0) end)

vim.cmd.buffer(source)
vim.cmd([[%s/br i1 %fresh.*/br label %while.cond/]])
vim.cmd([=[/^run:/;+2s/\[ [^,]*, %for.body \], \|, \[ [^,]*, %for.body \]//]=])
wait_for("the edit's diagnostics", function() return #codes() == 0 end)
seen.after = codes()

vim.cmd.edit({ "passes.log", bang = true })
wait_for("the log's diagnostic", function() return #codes() > 0 end)
vim.cmd("3")
vim.cmd.CyclensNextChange()
seen.change = wait_for("the next change", function() return vim.fn.line(".") > 3 and vim.fn.line(".") end)

vim.cmd.edit("interpreter.mir")
seen.machine = wait_for("Machine IR's diagnostic", function() return #codes() > 0 and codes() end)

io.stdout:write(vim.json.encode(seen))
