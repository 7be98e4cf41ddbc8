@import dev.varve.ColumnLineage
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import dev.varve.shared.text.Words
@import java.util.Optional
@param PageFrame frame
@param ColumnLineage inputs
@param Optional<ColumnLineage> readers
@template.layout(frame = frame, title = inputs.table() + " " + inputs.column(), section = "tables", content = @`
  <div class="heading"><h1><a href="${Display.link(inputs.table())}">${inputs.table()}</a> ${inputs.column()}</h1></div>
  <div class="pair">
    <section class="card scroll" aria-label="Made from">
      <h2>Made from</h2>
      @if(!inputs.headers().isEmpty())<p>The header ${Words.list(inputs.headers().stream().map(Words::quote).toList())} of the landing files.</p>
      @elseif(inputs.inputs().isEmpty())<p class="quiet">No known column of another table.</p>
      @endif
      <ul class="tree">@template.columnTree(columns = inputs.inputs())</ul>
    </section>
    <section class="card scroll" aria-label="Used by">
      <h2>Used by</h2>
      @if(readers.isEmpty())<p class="quiet">A view's readers see through it, so they are listed with the columns that it is made from.</p>
      @elseif(readers.get().readers().isEmpty())<p class="quiet">No model.</p>
      @else<ul class="tree">@template.columnTree(columns = readers.get().readers())</ul>
      @endif
    </section>
  </div>
`)
