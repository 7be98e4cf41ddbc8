@import dev.varve.server.page.PageFrame
@import java.util.List
@param PageFrame frame
@param String label
@param List<String> select
<form method="post" action="/runs">
  <input type="hidden" name="key" value="${frame.formKey()}">
  @for(String selector : select)<input type="hidden" name="select" value="${selector}">@endfor
  <button class="primary">${label}</button>
</form>
