@import dev.varve.server.page.PageFrame
@param PageFrame frame
@param String label
@param String select
<form method="post" action="/runs">
  @template.key(frame = frame)
  <input type="hidden" name="select" value="${select}">
  <button class="primary">${label}</button>
</form>
