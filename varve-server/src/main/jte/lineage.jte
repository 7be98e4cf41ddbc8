@import dev.varve.Lineage
@import dev.varve.server.page.Display
@import dev.varve.server.page.SliceView
@import dev.varve.text.Words
@param Lineage lineage
!{var inputs = SliceView.few(lineage.inputs());}
<li>
  <a href="${Display.link(lineage.table(), lineage.slice())}">${lineage.table()} ${lineage.slice()}</a>
  <span class="quiet">version ${lineage.version()}${lineage.pinned() ? ", pinned" : ""}</span>
  <ul>
    @for(String file : lineage.files().subList(0, Math.min(20, lineage.files().size())))<li><code>${file}</code></li>@endfor
    @if(lineage.files().size() > 20)<li class="quiet">${Words.count(lineage.files().size() - 20, "more file")}</li>@endif
    @if(inputs.size() < lineage.inputs().size())<li class="quiet">${Words.count(lineage.inputs().size() - inputs.size(), "earlier slice")}, which <code>varve lineage --json</code> lists</li>@endif
    @for(Lineage input : inputs)@template.lineage(lineage = input)@endfor
  </ul>
</li>
