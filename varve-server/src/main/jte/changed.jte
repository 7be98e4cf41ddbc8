@import dev.varve.server.view.ChangedRows
@param ChangedRows changes
@param String label
<div class="scroll" tabindex="0" role="region" aria-label="${label}">
  <table class="data">
    <thead><tr><th>Row</th>@for(String column : changes.columns())<th>${column}</th>@endfor</tr></thead>
    <tbody>
    @for(var row : changes.rows())
      <tr><td class="quiet">${row.change()}</td>
        @for(var cell : row.cells())<td>@if(cell.before().equals(cell.after()))@template.value(text = cell.after().orElse(""))@else@if(cell.before().isPresent())<del>@template.value(text = cell.before().get())</del> @endif@if(cell.after().isPresent())<ins>@template.value(text = cell.after().get())</ins>@endif@endif</td>@endfor
      </tr>
    @endfor
    </tbody>
  </table>
</div>
