@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.ChangedRows
@import dev.varve.server.view.Display
@import dev.varve.server.view.ResultGrid
@import dev.varve.server.view.Waterfall
@import gg.jte.Content
@param PageFrame frame
@param Waterfall chart
<div class="waterfall" role="group" aria-label="${chart.name()}">
  <h3>${chart.name()}@if(chart.isCut()) <small>The axis does not start at zero.</small>@endif</h3>
  @for(var bar : chart.bars())
    !{Content line = @`<span class="name">${bar.label()}</span>
      <svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true"><rect x="${bar.x()}" width="${bar.width()}" height="1"></rect></svg>
      <span class="number">${bar.amount()}</span>`;}
    @if(bar.cause().isEmpty())
      <div class="step ${bar.style()}">${line}</div>
    @else
      !{var cause = bar.cause().get(); var evidence = cause.evidence();}
      <details>
        <summary class="step ${bar.style()}">${line}</summary>
        @if(evidence != null && evidence.diff() != null)
          <pre>@for(String text : evidence.diff().lines().toList())@if(text.matches("\\+(?!\\+\\+ ).*"))<ins>${text}</ins>@elseif(text.matches("-(?!-- ).*"))<del>${text}</del>@else${text}@endif${"\n"}@endfor</pre>
        @endif
        @if(evidence != null && !evidence.rows().isEmpty())
          !{ResultGrid rows = ResultGrid.of(evidence, 50, frame.zone());}
          @template.changed(changes = ChangedRows.of(rows), label = "Changed rows of " + cause.name())
          @if(rows.more())<p class="quiet foot">These are the first ${ChangedRows.of(rows).rows().size()} rows.</p>@endif
        @endif
        <p class="quiet foot">This happened in <a href="${cause.slice() == null ? Display.link(cause.table()) : Display.link(cause.table(), cause.slice())}">${cause.table()} ${cause.slice()}</a></p>
      </details>
    @endif
  @endfor
</div>
