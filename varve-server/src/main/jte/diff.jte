@import dev.varve.Diff
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.ChangedRows
@import dev.varve.server.view.Display
@import dev.varve.server.view.ResultGrid
@import dev.varve.server.view.SliceView
@param PageFrame frame
@param SliceView view
@param Diff diff
@param ResultGrid rows
@template.layout(frame = frame, title = "Changes in " + view.table().name(), section = "tables", content = @`
  <h1><a href="${Display.link(view.table().name(), view.slice())}">${view.table().name()} ${view.slice().label()}</a> since ${view.before().get().toString()}</h1>
  <div id="part">
    <p>${Display.number(diff.added())} added, ${Display.number(diff.removed())} removed, ${Display.number(diff.changed())} changed</p>
    @if(!rows.rows().isEmpty())@template.changed(changes = ChangedRows.of(rows), label = "Changes")@endif
    @if(rows.more())<p class="quiet foot">These are the first ${ChangedRows.of(rows).rows().size()} rows, and <code>varve diff</code> gives all.</p>@endif
  </div>
`)
