@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import dev.varve.server.view.ResultGrid
@import dev.varve.server.view.SliceView
@import java.util.List
@param PageFrame frame
@param SliceView view
@param ResultGrid rows
@param List<String> moments
@template.layout(frame = frame, title = "Rows of " + view.table().name(), section = "tables", content = @`
  <h1><a href="${Display.link(view.table().name(), view.slice())}">${view.table().name()} ${view.slice().label()}</a></h1>
  <div id="part">
    @if(rows.rows().isEmpty())<p class="quiet">It has no rows.</p>@else@template.grid(grid = rows, label = "Rows")@endif
    <p class="quiet foot">@if(rows.more())These are the first ${rows.rows().size()}.@endif
      <a href="/sql?query=${Display.encoded(view.query())}&at=${Display.encoded(String.join(",", moments))}">Open the query</a></p>
  </div>
`)
