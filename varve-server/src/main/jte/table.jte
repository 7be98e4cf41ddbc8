@import dev.varve.TableInfo
@import dev.varve.server.page.Calendar
@import dev.varve.server.page.PageFrame
@import dev.varve.server.page.RowsChart
@import dev.varve.server.page.Display
@import dev.varve.server.page.SliceState
@import dev.varve.server.page.TableView
@import dev.varve.HistoryEntry
@import dev.varve.time.Slice
@import dev.varve.text.Words
@import java.util.List
@import java.util.Optional
@param PageFrame frame
@param TableView table
@param Calendar calendar
@param Optional<RowsChart> plot
@param Optional<TableInfo> info
@param List<HistoryEntry> history
!{String name = table.name().toString(); String link = Display.link(name);}
@template.layout(frame = frame, title = name, section = "tables", content = @`
  <div class="heading">
    <h1>${name} <span id="state" data-live>@if(table.isBuilt())<span class="badge ${table.state().css()}">${table.label()}</span>@endif</span></h1>
    <a class="button" href="/sql?query=${java.net.URLEncoder.encode("select * from " + dev.varve.sql.Sql.name(table.name()) + " limit 100", java.nio.charset.StandardCharsets.UTF_8)}">Query</a>
    @if(table.isBuilt())@template.runButton(frame = frame, label = "Run with its inputs", select = List.of("+" + name))@endif
  </div>
  <div id="facts" data-live>
    <p class="quiet">${table.status().kind()}@if(info.isPresent()) · ${Words.count(info.get().rows(), "row")} in ${Words.count(info.get().files(), "file")} · version ${info.get().version()}@endif</p>
    @if(info.isPresent() && !info.get().description().isEmpty())<p>${info.get().description()}</p>@endif
    @if(table.status().overdue())<p class="notice failed">Its newest delivery is older than its <code>fresh_within</code>.</p>@endif
    @if(table.slices().containsKey(Slice.WHOLE))
      <p><a href="${Display.link(name, null)}">The table as a whole</a> <span class="badge ${table.slices().get(Slice.WHOLE).css()}">${table.slices().get(Slice.WHOLE).label()}</span></p>
    @endif
  </div>
  @if(plot.isPresent())
    <section id="plot" class="card" data-live>
      <h2>Rows per slice</h2>
      <div class="plot">
        <div class="axis"><span>${Display.number(plot.get().most())}</span><span>0</span></div>
        <svg viewBox="0 0 ${plot.get().width()} 100" preserveAspectRatio="none" role="img" aria-label="Up to ${Words.count(plot.get().most(), "row")} a slice"><path d="${plot.get().bars()}"></path></svg>
        <div class="ends ${plot.get().fills() ? "apart" : ""}"><span>${plot.get().first().toString()}</span><span>${plot.get().fills() ? "" : "to "}${plot.get().last().toString()}</span></div>
      </div>
    </section>
  @endif
  <div id="calendar" data-live>
    @if(!calendar.sheets().isEmpty())
      <section class="card">
        <h2>Slices</h2>
        <ul class="legend">
          @for(SliceState state : SliceState.values())
            <li class="${state.css()}"><span aria-hidden="true">${state.mark()}</span>${state.label()} <b>${Display.number(table.count(state))}</b></li>
          @endfor
        </ul>
        @for(var sheet : calendar.sheets())
          <h3>${sheet.title()}</h3>
          <div class="scroll">
            <svg class="calendar" width="${sheet.width()}" height="${sheet.height()}" data-step="${Calendar.CELL}" role="group" aria-label="${sheet.title()}; move with the arrow keys">
              <path d="${sheet.gaps()}"></path>
              @for(var label : sheet.labels())<text class="label" x="${label.x()}" y="${label.y()}">${label.text()}</text>@endfor
              @for(var cell : sheet.cells())<a href="${link}/slices/${cell.slice().toString()}" class="${cell.state().css()}"><title>${cell.tooltip()}</title><rect x="${cell.x()}" y="${cell.y()}" width="15" height="15" rx="3"></rect>@if(cell.state() != SliceState.FRESH)<text x="${cell.x() + 7.5}" y="${cell.y() + 12}" aria-hidden="true">${cell.state().mark()}</text>@endif</a>@endfor
            </svg>
          </div>
        @endfor
        <p>@if(calendar.page() > 0)<a href="${link}?page=${calendar.page() - 1}">Newer</a> @endif @if(calendar.older())<a href="${link}?page=${calendar.page() + 1}">Older</a>@endif</p>
      </section>
    @endif
  </div>
  <div id="stored" class="pair" data-live>
    @if(info.isPresent())
      <section class="card scroll">
        <h2>Columns</h2>
        <table>
          <thead><tr><th>Name</th><th>Type</th></tr></thead>
          <tbody>@for(var column : info.get().columns())<tr><td class="whole"><code>${column.name()}</code></td><td class="quiet type">${column.type()}</td></tr>@endfor</tbody>
        </table>
        <p class="quiet">Stored in <code>${info.get().location()}</code></p>
      </section>
      <section class="card scroll">
        <h2>History</h2>
        <table>
          <thead><tr><th class="number">Version</th><th>When</th><th>Who</th><th>What</th></tr></thead>
          <tbody>
          @for(var entry : history)
            <tr><td class="number">${entry.version()}</td><td class="whole">${Display.time(entry.timestamp(), frame.zone())}</td><td>${entry.user()}</td>
              <td>${entry.operation()} <small class="quiet">${entry.parameters().getOrDefault("slices", "")}</small></td></tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
  </div>
`)
