@import dev.varve.ColumnLineage
@import dev.varve.server.view.Display
@import dev.varve.shared.text.Words
@import java.util.List
@param List<ColumnLineage> columns
@for(var column : columns)
  <li>
    <a href="${Display.link(column.table())}">${column.table()}</a> <a href="${Display.columnLink(column.table(), column.column())}"><code>${column.column()}</code></a>
    <span class="quiet">${column.how()}@if(!column.headers().isEmpty()), from the header ${Words.list(column.headers().stream().map(Words::quote).toList())}@endif${column.repeated() ? ", as above" : ""}</span>
    <ul>@template.columnTree(columns = column.inputs() == null ? column.readers() : column.inputs())</ul>
  </li>
@endfor
