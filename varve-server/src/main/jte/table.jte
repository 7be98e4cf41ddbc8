@import dev.varve.ColumnInfo
@import dev.varve.HistoryEntry
@import dev.varve.ProjectInfo
@import dev.varve.Slices
@import dev.varve.TableInfo
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Calendar
@import dev.varve.server.view.Charts
@import dev.varve.server.view.Display
@import dev.varve.server.view.Neighbours
@import dev.varve.server.view.Problem
@import dev.varve.server.view.SliceChart
@import dev.varve.server.view.TableView
@import dev.varve.shared.text.Words
@import dev.varve.shared.time.Slice
@import java.util.List
@import java.util.Map
@import java.util.Optional
@param PageFrame frame
@param TableView table
@param Calendar calendar
@param Map<String, String> typed
@param Optional<SliceChart> plot
@param Optional<TableInfo> info
@param Optional<ProjectInfo.Definition> definition
@param List<ColumnInfo> columns
@param Neighbours neighbours
@param List<HistoryEntry> history
!{String name = table.name(); String link = Display.link(name); var status = table.status();}
!{String description = definition.map(ProjectInfo.Definition::description).or(() -> info.map(TableInfo::description)).orElse("");}
@template.layout(frame = frame, title = name, section = "tables", content = @`
  <div class="heading">
    <h1>${name} <span id="state" data-live>@template.badge(table = table)</span></h1>
    <a class="button" href="${Display.query(name)}">Query</a>
    @if(table.isBuilt())
      <a class="button" href="/runs?select=${Display.encoded("+" + name)}">Run a range</a>
      @template.runButton(frame = frame, label = table.isSource() ? "Load" : "Run with its inputs", select = "+" + name)
    @endif
  </div>
  <div id="facts" data-live>
    <p class="quiet">${status.kind()}@if(info.isPresent()) · ${Words.count(info.get().rows(), "row")} in ${Words.count(info.get().files(), "file")} · version ${info.get().version()}@endif@if(definition.isPresent()) · <code>${definition.get().place()}</code>@endif@if(table.owner().isPresent()) · owned by <a href="/?owner=${Display.encoded(table.owner().get())}#find">${table.owner().get()}</a>@endif
      @for(String tag : table.tags())<a class="badge none" href="/?tag=${Display.encoded(tag)}#find">${tag}</a> @endfor</p>
    @if(!description.isEmpty())<p class="message">${description}</p>@endif
    @if(status.overdue())
      <p class="notice overdue">@if(status.newestDelivery() == null)It has never been delivered@else Its newest delivery is ${status.newestDelivery()}@endif, which is later than its <code>fresh_within</code> allows.</p>
    @endif
    @if(!status.missing().isEmpty())<p class="notice missing">It is missing its delivery for ${Slices.fold(status.missing())}.</p>@endif
    @if(!status.closed().isEmpty())<p class="quiet"><a href="/periods">Closed</a> through ${status.closed().get(status.closed().size() - 1)}.</p>@endif
    @if(!status.pending().isEmpty())
      <p class="notice pending">A change to <a href="${Display.link(name, status.pending().get(0))}">${Slices.fold(status.pending())}</a> is held back, since its period is closed.</p>
    @endif
    @template.problems(problems = Problem.all(status))
    @if(!status.stale().isEmpty())
      !{String newest = status.stale().get(status.stale().size() - 1);}
      <p class="notice stale"><a href="${Display.link(name, newest)}">${status.stale().size() == 1 ? Slice.stored(newest).isWhole() ? name : newest : Words.count(status.stale().size(), "slice") + ", up to " + newest + ","}</a> ${status.stale().size() == 1 ? "is" : "are"} stale
        <span class="message">${status.reasons().get(newest)}</span></p>
    @endif
    @if(table.slices().containsKey(Slice.WHOLE) && table.isBuilt())<p><a href="${Display.link(name, null)}">The table as a whole${status.slices().isEmpty() ? ", and its receipt" : ""}</a></p>@endif
  </div>
  <section id="figures" class="card">
    <form class="heading inline" action="${link}" data-filter>
      <h2>By slice</h2>
      <label>Show <select name="sum"><option value="">rows</option>
        @for(String column : Charts.numbersOf(info))<option value="${column}" selected="${column.equals(typed.get("sum"))}">sum of ${column}</option>@endfor</select></label>
      <noscript><button>Show</button></noscript>
    </form>
    <div id="plot" data-live>@if(plot.isPresent())@template.chart(plot = plot.get(), figure = typed.get("sum").isEmpty() ? "Rows" : "The sum of " + typed.get("sum"))@endif</div>
  </section>
  <section id="slices" class="card">
    <div class="heading sticky">
      <h2>Slices</h2>
      <form class="inline" action="${link}">
        @if(!typed.get("sum").isEmpty())<input type="hidden" name="sum" value="${typed.get("sum")}">@endif
        <label>Go to${table.isHourly() ? " (UTC)" : ""} <input type="${table.isHourly() ? "datetime-local" : "date"}" name="at" value="${typed.get("at")}" required></label><button>Go</button>
      </form>
      @if(!typed.get("at").isEmpty() && calendar.detour(table, typed.get("at")).isPresent())<p class="notice stale" role="status">${calendar.detour(table, typed.get("at")).get()}</p>@endif
    </div>
    <div id="calendar" data-live>@if(!calendar.sheets().isEmpty())@template.calendar(table = table, calendar = calendar)@endif</div>
  </section>
  <div id="around" data-live>
    @if(!neighbours.isEmpty())
      <section class="card">
        <div class="heading"><h2>Lineage</h2>@if(definition.isPresent())<a href="/?q=${Display.encoded("+" + name + "+")}#find">All that is upstream and downstream</a>@endif</div>
        @template.graph(graph = neighbours.graph(), focus = name)
        <div class="pair">@template.neighbours(label = "Reads", tables = neighbours.inputs())@template.neighbours(label = "Read by", tables = neighbours.readers())</div>
      </section>
    @endif
  </div>
  <div id="defined" class="pair" data-live>
    @if(!columns.isEmpty())
      <section class="card scroll">
        <h2>Columns</h2>
        <table aria-label="Columns">
          <thead><tr><th>Name</th><th>Type</th>@if(columns.stream().anyMatch(column -> !column.description().isEmpty()))<th>Description</th>@endif</tr></thead>
          <tbody>
          @for(var column : columns)
            <tr><td class="whole">@if(definition.isPresent() && !column.name().startsWith("_"))<a href="${Display.columnLink(name, column.name())}"><code>${column.name()}</code></a>@else<code>${column.name()}</code>@endif</td>
              <td class="quiet type">${column.type()}</td>@if(!column.description().isEmpty())<td>${column.description()}</td>@endif</tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
    @if(definition.isPresent() && definition.get().query() != null)<section class="card"><h2>Query</h2><pre>${definition.get().query()}</pre></section>@endif
  </div>
  <div id="stored" data-live>
    @if(info.isPresent())
      <section class="card">
        <h2>History</h2>
        <table class="rows">
          <thead><tr><th>Version</th><th>When</th><th>Who</th><th class="wide">What</th></tr></thead>
          <tbody>
          @for(var entry : history)
            <tr><td data-label="Version">${entry.version()}</td><td class="whole">${frame.time(entry.timestamp())}</td><td class="minor">${entry.user()}</td>
              <td class="line">${entry.operation()} <span class="quiet">${entry.parameters().getOrDefault("slices", "")}</span></td></tr>
          @endfor
          </tbody>
        </table>
        <p class="quiet foot">Stored in <code>${info.get().location()}</code></p>
      </section>
    @endif
  </div>
`)
