@import dev.varve.server.page.PageFrame
@import dev.varve.server.page.ResultGrid
@import java.util.Optional
@param PageFrame frame
@param String query
@param String asOf
@param String at
@param Optional<ResultGrid> rows
@param String error
@template.layout(frame = frame, title = "SQL", section = "sql", content = @`
  <div class="heading"><h1>SQL</h1></div>
  <form class="card stack" method="post" action="/sql">
    <input type="hidden" name="key" value="${frame.formKey()}">
    <label>Query <textarea name="query" rows="6" spellcheck="false" required autofocus>${query}</textarea></label>
    <div class="fields">
      <label>As of <input name="as_of" value="${asOf}" placeholder="2020-06-25, or latest"></label>
      <label>Time travel <input name="at" value="${at}" placeholder="a time, a tag, or TABLE=VERSION"></label>
      <button class="primary">Run query</button>
      <span class="quiet"><kbd>Ctrl</kbd> + <kbd>Enter</kbd></span>
    </div>
  </form>
  @if(!error.isEmpty())<p class="notice failed" role="alert">${error}</p>@endif
  @if(rows.isPresent())<section class="card">@template.grid(grid = rows.get(), label = "Result")</section>@endif
`)
