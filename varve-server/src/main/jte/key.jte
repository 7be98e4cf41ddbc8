@import dev.varve.server.page.PageFrame
@param PageFrame frame
<input type="hidden" name="key" value="${frame.formKey()}">
