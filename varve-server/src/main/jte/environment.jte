@import dev.varve.EnvironmentReport
@import dev.varve.Environments
@import dev.varve.Slices
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.ChangedRows
@import dev.varve.server.view.Display
@import dev.varve.shared.text.Words
@import java.util.List
@import java.util.Optional
@param PageFrame frame
@param Environments.Info chosen
@param List<Environments.Info> environments
@param EnvironmentReport report
<%-- What is untried depends on the project's files, and only a server of that environment has its branch. --%>
!{boolean served = frame.environment().equals(Optional.of(chosen.name()));}
@template.layout(frame = frame, title = "Environment " + chosen.name(), section = "environments", content = @`
  <div class="heading"><h1>${chosen.name()} against production</h1>@if(served || frame.environment().isEmpty())<a class="button" href="/sql?environment=${chosen.name()}">Query</a>@endif</div>
  @if(environments.size() > 1)
    <ul class="chips">@for(var other : environments)<li><a href="/environments/${other.name()}" aria-current="${other.equals(chosen) ? "page" : "false"}">${other.name()}</a></li>@endfor</ul>
  @endif
  <p class="quiet">Last used ${frame.time(chosen.used())}. @if(!served)This compares what it has built. In its branch, <code>varve diff --env ${chosen.name()}</code> also says what it has not tried.@endif</p>
  @for(String warning : report.warnings())<p class="notice stale">${warning}</p>@endfor
  @if(served)
    @for(var untried : report.untried())<p class="notice stale"><strong>Not tried:</strong> ${untried.table()} ${untried.slices().contains("all") ? "" : Slices.fold(untried.slices())}</p>@endfor
  @endif
  @if(report.tables().isEmpty())<p class="card">It has the same rows as production, as far as it has been built.</p>@endif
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
      @if(!samples.rows().isEmpty())
        <div class="scroll" tabindex="0" role="region" aria-label="Sample rows of ${table.table()}">
          <table class="data">
            <thead><tr><th>Sample</th>@for(String column : samples.columns())<th>${column}</th>@endfor</tr></thead>
            <tbody>
            @for(var row : samples.rows())
              <tr><td class="quiet">${row.change()}</td>
                @for(var cell : row.cells())<td>@if(cell.before().equals(cell.after()))@template.value(text = cell.after().orElse(""))@else@if(cell.before().isPresent())<del>@template.value(text = cell.before().get())</del> @endif@if(cell.after().isPresent())<ins>@template.value(text = cell.after().get())</ins>@endif@endif</td>@endfor
              </tr>
            @endfor
            </tbody>
          </table>
        </div>
      @endif
    </section>
  @endfor
`)
