@import dev.varve.SliceVersion
@import dev.varve.server.page.PageFrame
@import dev.varve.server.view.Display
@import dev.varve.server.view.ReceiptView
@import dev.varve.server.view.SliceView
@import dev.varve.server.view.State
@import dev.varve.shared.text.Words
@import dev.varve.shared.time.Grain
@import java.time.ZoneOffset
@import java.util.List
@import java.util.Optional
@param PageFrame frame
@param SliceView view
@param Optional<Long> past
@param Optional<ReceiptView> receipt
@param List<SliceVersion> versions
!{String name = view.table().name(); String link = Display.link(name, view.slice()); State state = view.state().orElse(State.EMPTY);}
<%-- The version in a part's address makes the script fetch that part again when the table changes. --%>
!{String written = "?of=" + view.table().status().version();}
@template.layout(frame = frame, title = view.slice().isWhole() ? name : name + " " + view.slice(), section = "tables", content = @`
  <div id="standing" data-live>
    <div class="heading">
      <h1><a href="${Display.link(name)}">${name}</a> ${view.slice().label()}
        @if(past.isPresent())<span class="badge none">version ${past.get()}</span>@else<span class="badge ${state.word()}">${view.state().map(State::label).orElse("not there")}</span>@endif</h1>
      @if(past.isPresent())
        <a class="button" href="/sql?query=${Display.encoded(view.query())}&at=${Display.encoded(name + "=" + past.get())}">Query this version</a>
      @elseif(state == State.PENDING)
        <a class="button" href="${link}/why?pending=true">What would a reopen change?</a>
      @elseif(view.table().isBuilt() && view.state().isPresent() && !view.isClosed())
        <form method="post" action="${link}">@template.key(frame = frame)<button class="primary">Rebuild</button></form>
      @endif
    </div>
    @if(view.slice().grain() == Grain.HOUR)
      <p class="quiet">An hour is named in UTC.@if(!frame.zone().normalized().equals(ZoneOffset.UTC)) In ${frame.zone().getId()}, this one begins at ${frame.time(view.slice().start(frame.zone()))}.@endif</p>
    @endif
    <nav class="steps" aria-label="Neighbouring slices">
      @if(view.previous().isPresent())<a rel="prev" href="${Display.link(name, view.previous().get())}">← ${view.previous().get().toString()}</a>@endif
      @if(view.next().isPresent())<a rel="next" href="${Display.link(name, view.next().get())}">${view.next().get().toString()} →</a>@endif
    </nav>
    @if(past.isPresent())
      <p class="notice pinned">This is the slice as version ${past.get()} had it.
        @if(view.receipt().isPresent())<a href="${link}">Today's is from version ${view.receipt().get().version()}.</a>@else It has been dropped since.@endif</p>
    @else
      <p class="quiet">
        @if(view.state().isEmpty())The table has no such slice. It has not come, or it has been dropped.
        @elseif(view.receipt().isEmpty() && view.slice().isWhole() && !view.table().span().isEmpty())This concerns the table as a whole. Each of its slices keeps its rows and its receipt.
        @elseif(view.receipt().isEmpty())Nothing is stored for it yet.
        @elseif(view.table().isBuilt())${Words.count(view.receipt().get().rows(), "row")}, written in version ${view.receipt().get().version()}.
        @endif
        @if(state == State.FAILED)The error is that of the last attempt. If you have mended its cause since, Rebuild tries again.
        @elseif(view.isClosed())It is closed, and stays as it is until <a href="/periods">its period is reopened</a>.
        @elseif(state == State.MISSING)A delivery was due, and has not come.
        @elseif(state == State.FROZEN)It is stale, and <code>freeze_after</code> holds it. Rebuilding overrides that.
        @elseif(state == State.PINNED)It keeps to its pinned inputs, also when it is rebuilt.
        @endif
      </p>
      @if(view.reason().isPresent() && state != State.FAILED)
        <p class="notice ${state.word()}"><strong>${state == State.BLOCKED ? "Why it is blocked" : state == State.PENDING ? "What is held back" : "The next run will take it, and give this reason"}</strong><span class="message">${view.reason().get()}</span></p>
      @endif
      @template.problems(problems = view.problems())
    @endif
  </div>
  <div id="why" data-live>
    @if(past.isEmpty() && versions.size() > 1)
      <section class="card">
        <div class="heading"><h2>Why has this changed?</h2><a href="${link}/why">Compare with a tag, or choose a figure</a></div>
        <p data-part="${link}/why${written}"><a href="${link}/why">Explain its last change</a></p>
      </section>
      <section class="card">
        <h2>Versions</h2>
        <table class="rows" aria-label="Versions">
          <thead><tr><th>Version</th><th>Written</th><th class="number">Rows</th><th class="wide">Reason</th><th></th></tr></thead>
          <tbody>
          @for(int i = 0; i < versions.size(); i++)
            !{SliceVersion each = versions.get(i);}
            <tr><td><a href="${link}?version=${each.version()}">v${each.version()}</a></td>
              <td class="whole">${Optional.ofNullable(each.timestamp()).map(frame::time).orElse("")}</td>
              <td class="number" data-label="Rows">${Display.number(each.rows())}</td><td class="line">${each.reason()}</td>
              <td>@if(i + 1 < versions.size())<a href="${link}/why?since=v${versions.get(i + 1).version()}&until=v${each.version()}">Explain</a>@endif</td></tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
  </div>
  <div id="own-rows" data-live>
    @if(receipt.isPresent() && view.table().isBuilt())
      !{String rows = link + "/rows" + past.map(version -> "?version=" + version).orElse(written);}
      <section class="card"><h2>Rows</h2><p data-part="${rows}"><a href="${rows}">Show them</a></p></section>
    @endif
  </div>
  <div id="receipt" data-live>
    @if(receipt.isPresent())
      <section class="card scroll">
        <h2>Receipt</h2>
        @if(receipt.get().trouble().isPresent())<p class="notice stale">${receipt.get().trouble().get()}</p>@endif
        !{List<String> warnings = receipt.get().warnings();}
        @for(String warning : warnings.stream().limit(10).toList())<p class="notice fallen_back">${warning}</p>@endfor
        @if(warnings.size() > 10)
          <details><summary>${warnings.size() - 10} more</summary>@for(String warning : warnings.subList(10, warnings.size()))<p class="notice fallen_back">${warning}</p>@endfor</details>
        @endif
        @if(receipt.get().tree().isPresent())<ul class="tree">@template.lineage(range = receipt.get().tree().get())</ul>@endif
        @if(receipt.get().query().isPresent())<h3>The query that made it</h3><pre>${receipt.get().query().get()}</pre>@endif
      </section>
    @endif
  </div>
  <div id="rejects" data-live>
    @if(past.isEmpty() && view.rejected() > 0)
      !{String address = Display.link(name) + "/rejects" + written + "&slice=" + view.slice();}
      <section class="card"><h2>Rejects</h2><p data-part="${address}"><a href="${address}">${Words.count(view.rejected(), "rejected row")}</a></p></section>
    @endif
  </div>
  <div id="changes" data-live>
    @if(past.isEmpty() && view.before().isPresent())
      <section class="card">
        <h2>Compared with the slice before, ${view.before().get().toString()}</h2>
        <p data-part="${link}/diff${written}"><a href="${link}/diff">Compare the two</a></p>
      </section>
    @endif
  </div>
`)
