@import dev.varve.Diff
@import dev.varve.server.page.Frame
@import dev.varve.server.page.Grid
@import dev.varve.server.page.Show
@import dev.varve.server.page.SliceView
@param Frame frame
@param SliceView view
@param Diff diff
@param Grid rows
@template.layout(frame = frame, title = "Changes in " + view.table().name(), section = "tables", content = @`
  <h1><a href="${Show.link(view.table().name(), view.slice())}">${view.slice().in(view.table().name())}</a> since ${view.before().get().toString()}</h1>
  <div id="part">
    <p>${Show.number(diff.added())} added, ${Show.number(diff.removed())} removed, ${Show.number(diff.changed())} changed</p>
    @if(!rows.rows().isEmpty())@template.grid(grid = rows, label = "Changes")@endif
  </div>
`)
