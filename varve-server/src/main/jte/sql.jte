@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.ResultGrid
@import dev.varve.shared.text.Words
@import java.util.List
@import java.util.Map
@import java.util.Optional
@param PageFrame frame
@param Map<String, String> typed
@param List<String> environments
@param Optional<ResultGrid> rows
@param List<String> warnings
@param String error
@template.layout(frame = frame, title = "SQL", section = "sql", content = @`
  <div class="heading"><h1>SQL</h1></div>
  <form id="sql" class="card stack" method="post" action="/sql">
    @template.key(frame = frame)
    <label>Query <textarea name="query" rows="6" spellcheck="false" required autofocus>${typed.get("query")}</textarea></label>
    <div class="fields">
      @if(frame.environment().isEmpty())<label>Environment <input name="environment" list="environments" value="${typed.get("environment")}" placeholder="production" autocomplete="off"></label>@endif
      <datalist id="environments" data-live>@for(String name : environments)<option value="${name}"></option>@endfor</datalist>
      <label>As of <input name="as_of" value="${typed.get("as_of")}" placeholder="2020-06-25, or latest"></label>
      <label class="long">Time travel <input name="at" value="${typed.get("at")}" placeholder="a time, a tag, or TABLE=VERSION"></label>
      <button class="primary">Run query</button>
      <span class="quiet minor"><kbd>Ctrl</kbd> + <kbd>Enter</kbd></span>
    </div>
  </form>
  <div id="part">
    @if(!error.isEmpty())<p class="notice failed message" role="alert">${error}</p>@endif
    @for(String warning : warnings)<p class="notice stale" role="alert">${warning}</p>@endfor
    @if(rows.isPresent())
      <section class="card">
        @template.grid(grid = rows.get(), label = "Result")
        <p class="quiet foot">${rows.get().more() ? "The first " : ""}${Words.count(rows.get().rows().size(), "row")}</p>
      </section>
    @endif
  </div>
`)
