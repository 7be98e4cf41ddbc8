@import dev.varve.Lineage
@import dev.varve.LineageRange
@import dev.varve.server.view.Display
@import dev.varve.shared.text.Words
@import java.util.List
@param LineageRange range
!{Lineage first = range.slices().get(0); List<String> files = range.files();}
<li>
  @if(first.gone())${range.table()} ${range.span()}
  @elseif(range.slices().size() == 1)<a href="${Display.link(first)}">${range.table()} ${range.span()}</a>
  @else<a href="${Display.link(range.table())}">${range.table()}</a> ${range.span()}
  @endif
  <span class="quiet">${range.remarks()}</span>
  <ul>
    @for(String warning : range.warnings())<li class="warning ${first.gone() ? "stale" : "fallen_back"}">${warning}</li>@endfor
    @if(range.slices().size() > 1 && !first.gone())
      <li><details><summary>${Words.count(range.slices().size(), "slice")}</summary>
        <ul class="chips">@for(Lineage slice : range.slices())<li><a href="${Display.link(slice)}">${slice.slice()}</a></li>@endfor</ul></details></li>
    @endif
    @if(files.size() > 6)
      <li><details><summary>${Words.count(files.size(), "file")}</summary>
        <ul>@for(String file : files.subList(0, Math.min(1000, files.size())))<li><code>${file}</code></li>@endfor
          @if(files.size() > 1000)<li class="quiet"><code>varve lineage --json</code> lists the others.</li>@endif</ul></details></li>
    @else
      @for(String file : files)<li><code>${file}</code></li>@endfor
    @endif
    @for(LineageRange input : range.inputs())@template.lineage(range = input)@endfor
  </ul>
</li>
