@import dev.varve.server.view.Display
@import dev.varve.server.view.TableView
@import java.util.List
@param String label
@param List<TableView> tables
<div>
  <h3>${label}</h3>
  <ul class="chips" aria-label="${label}">
    @for(var table : tables)<li><a href="${Display.link(table.name())}">${table.name()}</a>@if(table.hasState() && table.state().needsWork()) <span class="badge ${table.state().word()}">${table.label()}</span>@endif</li>
    @else<li class="quiet">no table</li>
    @endfor
  </ul>
</div>
