@import dev.varve.server.view.Display
@import dev.varve.server.view.TableGraph
@param TableGraph graph
@param String focus = ""
<div class="scroll"><svg class="graph" viewBox="0 0 ${graph.width()} ${graph.height()}" width="${Math.round(graph.width() * graph.scale())}" height="${Math.round(graph.height() * graph.scale())}">
  @for(String edge : graph.edges())<path d="${edge}"></path>@endfor
  @for(var node : graph.nodes())
    !{var table = node.table();}
    <a href="${Display.link(table.name())}" class="${table.hasState() ? table.state().word() : "none"}${table.name().equals(focus) ? " focus" : ""}">
      <rect x="${node.x()}" y="${node.y()}" width="${node.width()}" height="${TableGraph.NODE_HEIGHT}" rx="8"></rect>
      <text x="${node.x() + 12}" y="${node.y() + 22}">${table.name()}</text>
      <text class="under" x="${node.x() + 12}" y="${node.y() + 40}">${table.status().kind()}${table.hasState() ? " · " + table.label() : ""}</text>
    </a>
  @endfor
</svg></div>
<p class="quiet foot sideways" hidden>The graph is wider than the page. Scroll it sideways for the rest.</p>
