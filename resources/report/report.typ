// The template of a PDF report. engine/report/writers/pdf_source.py supplies report.json and the pictures.
// A long report is set as several volumes, of which only the first has the title and the contents.
// All text arrives as JSON strings, so none of it is markup.
#let report = json("report.json")
#let types = report.types
#let accent = rgb(report.accent)

// A line's box is as tall as the type's line spacing, as in Word, so that both formats share their measurements.
#let typed(type, body) = text(
  size: type.size * 1pt,
  weight: if type.bold { "bold" } else { "regular" },
  fill: rgb(type.colour),
  top-edge: type.line * 0.76pt,
  bottom-edge: type.line * -0.24pt,
  body,
)
#let spaced(type, body, ..options) = block(
  above: type.before * 1pt, below: type.after * 1pt, width: 100%, ..options, typed(type, body),
)

#set document(title: report.title, author: report.author)
#set text(font: report.fonts, fallback: false, lang: "en", region: "US", hyphenate: false, overhang: false)
#set par(leading: 0pt, spacing: 0pt, linebreaks: "simple")
#set page(
  width: report.paper.width * 1pt,
  height: report.paper.height * 1pt,
  margin: report.margin * 1pt,
  // A table that began on an earlier page has its caption again, in the margin just above it.
  header-ascent: types.caption.after * 1pt,
  header: context {
    let begun = query(selector(<table-start>).before(here()))
    if begun.len() > query(selector(<table-end>).before(here())).len() { typed(types.caption, begun.last().value) }
  },
  footer: typed(types.footer)[#report.running_title #h(1fr) #context counter(page).display()],
)
#show title: it => spaced(types.title, it.body)
#let heading-type(level) = types.headings.at(calc.min(level, types.headings.len()) - 1)
#show heading: it => spaced(heading-type(it.level), it.body, sticky: true)
// An unseen link tells the preview how far down its page a heading is.
#let mark = context place(link("mark:" + str(here().position().y.pt()), box(width: 1pt, height: 1pt)))
// The left-to-right mark keeps the page number on the right of an Arabic heading. At another size it is shaped
// apart; otherwise it joins the heading's last letter, wherever that letter is searched for or copied.
// The number's width is fixed, so that the contents take the same room before and after the numbers are known.
#show outline.entry: it => {
  let (target, number) = (it.element.location(), it.page())
  if it.element.bookmarked == false {
    let later = report.later_headings.at(int(it.element.supplement.text))
    (target, number) = ("heading:" + str(later.index), str(later.page))
  }
  let line = [#it.body()#text(size: 1pt, sym.lrm) #box(width: 1fr, it.fill) #box(width: 2.3em, align(right, number))]
  spaced(types.contents.at(it.level - 1), link(target, it.indented(none, line)))
}
#set outline.entry(fill: repeat(gap: 1.5pt)[.])

// Captions arrive numbered, because the three formats share their numbers.
#set figure(numbering: none, gap: 0pt, outlined: false)
#set figure.caption(position: top)
#show figure: set align(left)
#show figure: set block(breakable: true)
#show figure.caption: it => block(sticky: true, inset: (bottom: types.caption.after * 1pt), typed(types.caption, it.body))

#let note(entry) = spaced(types.note, par[#emph[Note.] #entry.note])

#let captioned(entry, body, start: none, breakable: false) = block(
  above: if breakable { 0pt } else { types.caption.before * 1pt },
  below: types.note.after * 1pt,
  breakable: breakable,
  {
    figure(body, caption: [#entry.caption#start])
    if entry.note != "" and not breakable { note(entry) }
  },
)

#let part(entry) = {
  let (pad-x, pad-y) = report.padding.map(length => length * 1pt)
  let group((name, span)) = table.cell(colspan: span, align: center + bottom, inset: (y: 0pt, x: pad-x), {
    if name != "" { block(width: 100%, inset: (y: pad-y), stroke: (bottom: 0.5pt), text(weight: "bold", name)) }
  })
  let name(name) = table.cell(align: bottom, text(weight: "bold", name))
  let cells = entry.cells
  for index in entry.emphasis {
    cells.at(index) = table.cell(fill: rgb(report.shade), text(weight: "bold", cells.at(index)))
  }
  let columns = entry.widths.len()
  if not entry.short and cells.len() > 0 {
    let last = entry.cells.last()
    let strong = entry.emphasis.contains(cells.len() - 1)
    cells.at(-1) = table.cell(
      fill: if strong { rgb(report.shade) },
      [#text(weight: if strong { "bold" } else { "regular" }, last)#metadata(none)<table-end>],
    )
  }
  // typst keeps a footer whole, so neither a last row nor a note is left alone on a page.
  let end = (table.hline(stroke: 1pt),)
  if not entry.short {
    // An empty block claims room for the caption and the first rows, and the table is then set over it.
    let opening = entry.opening_height * 1pt
    block(above: types.caption.before * 1pt, below: 0pt, height: opening, breakable: false)
    v(-opening)
    let kept = cells.len() - columns * entry.end_rows
    if entry.note != "" {
      let inset = (x: 0pt, top: types.note.before * 1pt, bottom: 0pt)
      end.push(table.cell(colspan: columns, align: left, inset: inset, note(entry)))
    }
    end = cells.slice(kept) + end
    cells = cells.slice(0, kept)
    if end.len() > 1 { end = (table.footer(repeat: false, ..end),) }
  }
  // The heading of a run of rows is a header of the second level, so it repeats if the run goes on to another page.
  for (row, name) in entry.headings.rev() {
    let inset = (x: pad-x, top: pad-y + report.run_gap * 1pt, bottom: pad-y)
    let cell = table.cell(colspan: columns, align: left, inset: inset, text(weight: "bold", fill: accent, name))
    cells.insert(row * columns, table.header(level: 2, cell))
  }
  let start = if not entry.short and entry.cells.len() > 0 [#metadata(entry.continued)<table-start>]
  set table.cell(breakable: not entry.whole_rows)
  captioned(entry, start: start, breakable: not entry.short, typed(entry.type, table(
    columns: entry.widths.map(width => width * 1pt),
    align: entry.numeric.map(numeric => if numeric { right } else { left }),
    inset: (x: pad-x, y: pad-y),
    stroke: none,
    table.header(table.hline(stroke: 1pt), ..entry.groups.map(group), ..entry.names.map(name), table.hline(stroke: 0.5pt)),
    ..cells,
    ..end,
  )))
}

#let picture(entry) = image(entry.file, width: entry.width * 1pt, height: entry.height * 1pt, alt: entry.description)

#counter(page).update(report.first_page)
#if report.first_page == 1 {
  if report.logo != none { block(below: report.logo.gap * 1pt, picture(report.logo)) }
  title(report.title)
  for line in report.bylines { spaced(types.byline, par(line)) }
  block(above: 8pt, below: 0pt, pdf.artifact(line(length: 100%, stroke: 1pt + accent)))
  if report.contents_depth > 0 { outline(title: "Contents", depth: report.contents_depth, indent: 14pt) }
}
#for entry in report.entries {
  if entry.kind == "heading" {
    if entry.new_page { pagebreak(weak: true) }
    show heading: it => spaced(heading-type(it.level), [#if report.marked { mark }#it.body], sticky: true)
    heading(level: entry.level, entry.title)
  } else if entry.kind == "bullet" {
    let type = types.bullet
    spaced(type, list(marker: box(width: type.indent * 1pt, align(left)[•]), body-indent: 0pt, entry.text))
  } else if entry.kind in ("body", "reference", "small") {
    let type = types.at(entry.kind)
    spaced(type, par(hanging-indent: type.indent * 1pt, entry.text), sticky: entry.leads, breakable: not entry.leads)
  } else if entry.kind == "table" {
    part(entry)
  } else {
    captioned(entry, picture(entry))
  }
}
// The contents list only headings that the document has, so those of later volumes are here too, unseen.
#for (k, later) in report.later_headings.enumerate() {
  show heading: none
  place(pdf.artifact(heading(level: later.level, bookmarked: false, supplement: str(k), later.title)))
}
