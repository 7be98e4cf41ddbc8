@import dev.varve.server.LiveProject
@import dev.varve.server.RunRecord
@import dev.varve.server.Scheduler
@import dev.varve.server.page.PageFrame
@import dev.varve.server.page.TableGraph
@import dev.varve.server.page.Display
@import dev.varve.server.page.SliceView
@import dev.varve.server.page.SliceState
@import dev.varve.server.page.TableView
@import dev.varve.text.Words
@import java.util.List
@param PageFrame frame
@param List<TableView> tables
@param TableGraph graph
@param List<SliceView.Problem> problems
@param List<RunRecord> runs
@param LiveProject.Version version
@param Scheduler scheduler
@template.layout(frame = frame, title = (problems.isEmpty() ? "" : "(" + problems.size() + ") ") + frame.project(), section = "tables", content = @`
  <div class="heading"><h1>Tables</h1>@template.runButton(frame = frame, label = "Run everything", select = List.of())</div>
  <div id="standing" data-live>
    <dl class="tiles">
      @for(SliceState state : List.of(SliceState.FAILED, SliceState.BLOCKED, SliceState.STALE, SliceState.FALLEN_BACK, SliceState.FRESH))
        !{long count = tables.stream().filter(TableView::isBuilt).mapToLong(table -> table.count(state)).sum();}
        <div class="card ${count > 0 ? state.css() : "none"}"><dt>${state.label()} slices</dt><dd>${Display.number(count)}</dd></div>
      @endfor
    </dl>
    @template.problems(problems = problems)
  </div>
  <section id="graph" class="card scroll" aria-label="What reads what" data-live>
    <svg class="graph" width="${graph.width()}" height="${graph.height()}">
      @for(String edge : graph.edges())<path d="${edge}"></path>@endfor
      @for(var node : graph.nodes())
        <a href="${Display.link(node.table().name())}" class="${node.table().isBuilt() ? node.table().state().css() : "none"}">
          <rect x="${node.x()}" y="${node.y()}" width="${node.width()}" height="${TableGraph.NODE_HEIGHT}" rx="8"></rect>
          <text x="${node.x() + 12}" y="${node.y() + 22}">${node.table().name().toString()}</text>
          <text class="under" x="${node.x() + 12}" y="${node.y() + 40}">${node.table().status().kind()}${node.table().isBuilt() ? " · " + node.table().label() : ""}</text>
        </a>
      @endfor
    </svg>
  </section>
  <section id="tables" class="card scroll" aria-label="All tables" data-live>
    <table>
      <thead><tr><th>Table</th><th>Kind</th><th>State</th><th>Slices</th><th class="number">Rows</th></tr></thead>
      <tbody>
      @for(var table : tables)
        <tr>
          <td><a href="${Display.link(table.name())}">${table.name().toString()}</a></td>
          <td>${table.status().kind()}</td>
          <td>@if(table.isBuilt())<span class="badge ${table.state().css()}">${table.label()}</span>@endif</td>
          <td class="whole">${table.span()}</td>
          <td class="number">${table.exists() ? Display.number(table.status().rows()) : ""}</td>
        </tr>
      @endfor
      </tbody>
    </table>
  </section>
  <section id="runs" class="card" data-live><h2>Latest runs</h2>@template.runList(frame = frame, runs = runs)</section>
  <div class="pair">
    @if(!version.jobs().isEmpty())
      <section id="jobs" class="card" data-live>
        <h2>Jobs</h2>
        <table>
          <thead><tr><th>Job</th><th>Schedule</th><th>Next</th></tr></thead>
          <tbody>
          @for(var job : version.jobs())
            <tr><td>${job.name()}</td><td><code>${job.settings().cron()}</code></td><td>${scheduler.next(job).map(next -> Display.time(next, frame.zone())).orElse("")}</td></tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
    @if(!version.shares().isEmpty())
      <section class="card">
        <h2>Shares</h2>
        <table>
          <thead><tr><th>Share</th><th>Tables</th><th>Profile files</th></tr></thead>
          <tbody>
          @for(var share : version.shares())
            <tr><td>${share.name()}</td><td>${Words.list(share.tables())}</td>
              <td>@for(String name : share.tokens().keySet())<a href="/recipients/${name}/profile">${name}</a> @endfor</td></tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
  </div>
`)
