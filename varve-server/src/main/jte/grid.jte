@import dev.varve.server.view.ResultGrid
@param ResultGrid grid
@param String label
<div class="scroll" tabindex="0" role="region" aria-label="${label}">
  <table class="data">
    <thead><tr>
      @for(int i = 0; i < grid.columns().size(); i++)
        <th class="${grid.isNumeric(i) ? "number" : null}">${grid.columns().get(i).name()}<small>${grid.columns().get(i).type()}</small></th>
      @endfor
    </tr></thead>
    <tbody>
    @for(var row : grid.rows())
      <tr>@for(int i = 0; i < row.size(); i++)<td class="${row.get(i).isEmpty() ? "null" : ""} ${grid.isNumeric(i) ? "number" : ""}">@template.value(text = row.get(i).orElse("NULL"))</td>@endfor</tr>
    @endfor
    </tbody>
  </table>
</div>
