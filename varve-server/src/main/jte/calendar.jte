@import dev.varve.server.view.Calendar
@import dev.varve.server.view.Display
@import dev.varve.server.view.State
@import dev.varve.server.view.TableView
@import java.util.Optional
@param TableView table
@param Calendar calendar
!{String link = Display.link(table.name());}
<ul class="legend">
  @for(State state : State.ofSlices())
    !{long count = table.count(state);}
    @if(count > 0)<li class="${state.word()}"><span aria-hidden="true">${state.mark()}</span>${state.label()} <b>${Display.number(count)}</b></li>@endif
  @endfor
</ul>
@for(var sheet : calendar.sheets())
  <div class="sheet">
    <h3>${sheet.title()} <output></output></h3>
    <div class="framed">
    <svg class="side" width="36" height="${sheet.height()}" aria-hidden="true">@for(var label : sheet.sideLabels())<text class="label" x="0" y="${label.y()}">${label.text()}</text>@endfor</svg>
    <div class="scroll">
      <svg class="calendar" width="${sheet.width()}" height="${sheet.height()}" role="group" aria-label="${sheet.title()}; move with the arrow keys">
        <path d="${sheet.gaps()}"></path>
        @for(var label : sheet.labels())<text class="label" x="${label.x()}" y="${label.y()}">${label.text()}</text>@endfor
        @for(var cell : sheet.cells())<a href="${link}/slices/${cell.slice().toString()}" class="${cell.state().word()}" id="${calendar.chosen().equals(Optional.of(cell.slice())) ? "chosen" : null}"><title>${cell.tooltip()}</title><rect x="${cell.x()}" y="${cell.y()}" width="15" height="15" rx="3"></rect>@if(cell.state() != State.FRESH)<text x="${cell.x() + 7.5}" y="${cell.y() + 12}" aria-hidden="true">${cell.state().mark()}</text>@endif</a>@endfor
      </svg>
    </div>
    </div>
  </div>
@endfor
@if(calendar.page() > 0 || calendar.older())
  <p class="foot">@if(calendar.page() > 0)<a rel="next" href="${link}?page=${calendar.page() - 1}#slices">Newer</a> @endif @if(calendar.older())<a rel="prev" href="${link}?page=${calendar.page() + 1}#slices">Older</a>@endif</p>
@endif
