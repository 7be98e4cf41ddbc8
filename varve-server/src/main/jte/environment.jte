@import dev.varve.EnvironmentReport
@import dev.varve.Environments
@import dev.varve.Slices
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.ChangedRows
@import dev.varve.server.view.Display
@import dev.varve.server.view.Problem
@import dev.varve.shared.text.Words
@import java.util.List
@import java.util.Optional
@param PageFrame frame
@param Environments.Info chosen
@param List<Environments.Info> environments
@param EnvironmentReport report
@param List<Problem> failures
!{boolean served = frame.environment().equals(Optional.of(chosen.name()));}
@template.layout(frame = frame, title = "Environment " + chosen.name(), section = "environments", content = @`
  <div class="heading"><h1>${chosen.name()} against production</h1>@if(served || frame.environment().isEmpty())<a class="button" href="/sql?environment=${chosen.name()}">Query</a>@endif</div>
  <div id="comparison" data-live>
  @if(environments.size() > 1)
    <ul class="chips">@for(var other : environments)<li><a href="/environments/${other.name()}" aria-current="${other.equals(chosen) ? "page" : "false"}">${other.name()}</a></li>@endfor</ul>
  @endif
  <p class="quiet">Last used ${frame.time(chosen.used())}. It is compared as it was defined then.</p>
  @for(var failure : failures)<p class="notice failed"><strong>${failure.where()} failed</strong><span class="message">${failure.message()}</span></p>@endfor
  @for(String warning : report.warnings())<p class="notice stale">${warning}</p>@endfor
  @for(var untried : report.untried())<p class="notice stale"><strong>Not built:</strong> ${untried.table()} ${untried.slices().contains("all") ? "" : Slices.fold(untried.slices())}</p>@endfor
  @if(report.tables().isEmpty())<p class="card">${failures.isEmpty() && report.untried().isEmpty() ? "It has the same rows as production." : "There is nothing to compare yet."}</p>@endif
  @for(var table : report.tables())
    !{ChangedRows samples = ChangedRows.of(table);}
    <section class="card" aria-label="${table.table()}">
      <h2>${table.table()} <span class="quiet">${Slices.fold(table.slices())}</span></h2>
      <p>${Display.number(table.added())} added, ${Display.number(table.removed())} removed, ${Display.number(table.changed())} changed</p>
      <ul class="chips">
        @for(var column : table.columnsChanged().entrySet())<li class="badge stale">${column.getKey()} changed in ${Words.count(column.getValue(), "row")}</li>@endfor
        @for(String column : table.columnsAdded())<li class="badge fresh">${column} added</li>@endfor
        @for(String column : table.columnsRemoved())<li class="badge failed">${column} removed</li>@endfor
        @for(var column : table.columnsRetyped().entrySet())<li class="badge pinned">${column.getKey()} from ${column.getValue()}</li>@endfor
      </ul>
      @if(!samples.rows().isEmpty())@template.changed(changes = samples, label = "Sample rows of " + table.table())@endif
    </section>
  @endfor
  </div>
`)
