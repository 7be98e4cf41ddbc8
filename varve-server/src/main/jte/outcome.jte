@import com.fasterxml.jackson.databind.JsonNode
@import dev.varve.server.run.TableOutcome
@import dev.varve.server.view.Display
@import dev.varve.shared.text.Words
@import java.util.List
@param String title
@param List<TableOutcome> tables
@param String rows = ""
!{boolean linked = !title.equals("Dropped");}
@if(!tables.isEmpty())
  <section class="card" aria-label="${title}">
    <h2>${title}</h2>
    <table class="rows">
      <thead><tr><th>Table</th><th class="number">${rows.isEmpty() ? "" : "Rows"}</th><th class="wide">Why</th></tr></thead>
      <tbody>
      @for(TableOutcome table : tables)
        !{var entries = table.entries();}
        <tr>
          <td class="name"><a href="${linked && entries.size() == 1 ? Display.link(table.table(), entries.get(0).path("slice").textValue()) : Display.link(table.table())}">${Words.cut(table.where(), 120)}</a></td>
          <td class="number">${rows.isEmpty() ? "" : Display.number(table.sum(rows))}</td>
          <td class="line">
            <span class="message">${table.why()}</span>
            @if(entries.size() > 1)
              <details><summary>${entries.size()} in all</summary>
                <ul class="tree">
                  @for(JsonNode entry : entries.subList(0, Math.min(100, entries.size())))
                    !{String slice = entry.path("slice").textValue();}
                    <li>@if(linked)<a href="${Display.link(table.table(), slice)}">${slice}</a>@else${slice}@endif ${TableOutcome.why(entry)}</li>
                  @endfor
                  @if(entries.size() > 100)<li class="quiet">The table's calendar has the others.</li>@endif
                </ul>
              </details>
            @endif
          </td>
        </tr>
      @endfor
      </tbody>
    </table>
  </section>
@endif
