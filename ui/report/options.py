"""The sections of the Report tab. Unlike other tabs' sections, they edit the project and not the selected test."""

import base64
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap

from engine.analyses.topic import Topic
from engine.blocks.content import Column, NumberStyle
from engine.classification.ranges import RangeRules
from engine.errors import InputError
from engine.model.test import Test
from engine.project.report_settings import ReportSettings, WordTemplate
from engine.report.scope import PRESETS, TOPICS, default_title, offered_topics, reported, topics_of
from ui import dialogs
from ui.document import Document
from ui.groups.dialog import groups_button
from ui.widgets.basics import button, explaining_refusal, label, row
from ui.widgets.entry_grid import EntryGrid
from ui.widgets.fields import Check, Choice, CountField, TextField, typed_pairs
from ui.widgets.section import FormSection
from ui.worker import wait_for

_SAMPLE = 0.8078216


class ReportSection(FormSection):
    """A group of fields that edits some of the report settings. Subclasses supply `show_settings` and `changes`."""

    @property
    def settings(self) -> ReportSettings:
        """The project's present report settings."""
        return self.document.project.report

    def show_settings(self, settings: ReportSettings) -> None:
        """Put the settings in the fields."""
        raise NotImplementedError

    def changes(self) -> dict[str, Any]:
        """Give the settings that the fields hold, by name. Raises InputError."""
        raise NotImplementedError

    def display(self, test: Test) -> None:
        self.show_settings(self.settings)

    def commit(self) -> None:
        try:
            self.change(**self.changes())
        except InputError as error:
            self._report(str(error))
        else:
            self._report("")

    def change(self, **changes: Any) -> None:
        """Change some report settings, as one undo step. Raises InputError."""
        project = self.document.project
        self.document.edit_project("change the report", project.edited(report=project.report.edited(**changes)))


class ContentSection(ReportSection):
    """The kind of report, its chapter number, and those sections that the project has something for.

    Choosing a kind resets the sections to its own.
    """

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Report")
        tip = "Each opens with its findings, and ends with its methods and what is needed to reproduce it."
        self.preset = self.add_row("Kind", Choice("Kind of report", tip, [(k, p.name) for k, p in PRESETS.items()]))
        self.preset.entered.connect(lambda: self.change(preset=self.preset.value(), sections={}))
        tip = "A number such as 7 gives Chapter 7, heading 7.1, Table 7.1 and Figure 7.1"
        self.chapter = self.add_field("Chapter", CountField("The chapter's number", tip, "no number"))
        self.topics = {topic: self.watch(Check(topic.title, topic.tip)) for topic in TOPICS}
        for k, check in enumerate(self.topics.values()):
            self.form.addRow("" if k else "Sections", check)  # the first, on items, is always offered
        self.groups = self.add_to_heading(groups_button(self, document), stretch=False)

    def part(self, test: Test) -> Any:
        return self.settings.preset, self.settings.sections, self.settings.chapter, self._offered()

    def show_settings(self, settings: ReportSettings) -> None:
        self.preset.put(settings.preset)
        self.chapter.put(settings.chapter)
        self.show_rows(settings.preset != "briefing", self.chapter)
        ticked, offered = topics_of(settings), self._offered()
        for topic, check in self.topics.items():
            check.put(topic in ticked)
            self.show_rows(topic in offered, check)

    def _offered(self) -> list[type[Topic]]:
        return offered_topics(self.document.project)

    def changes(self) -> dict[str, Any]:
        preset = self.settings.preset
        ticked = {topic: check.value() for topic, check in self.topics.items()}
        sections = {topic.key: on for topic, on in ticked.items() if on != (preset in topic.presets)}
        return {"sections": sections, "chapter": self.chapter.value()}


class TitleSection(ReportSection):
    """The title, agency, author and logo at the head of the report, and the agency's styles for Word."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Title and styles")
        self.lines = {
            "title": self.add_field("Title", TextField("Title", "Left blank, it is the one shown in grey.")),
            "agency": self.add_field("Agency", TextField("Agency", "Printed under the title")),
            "author": self.add_field("Author", TextField("Author", "Printed beside the date")),
        }
        self.picture = label(wrap=False)
        self.picture.setAccessibleName("Logo")
        self.choose_logo = button("Choose…", self._choose_logo, "A PNG or JPEG picture, which is kept in the project")
        self.remove_logo = button("Remove", lambda: self.change(logo=None))
        self.add_row("Logo", row(self.picture, self.choose_logo, self.remove_logo, stretch=True))
        tip = "Take fonts, headings, table style, page set-up, headers and footers from your agency's .docx or .dotx"
        self.choose_styles = button("Choose…", self._choose_styles, tip)
        self.choose_styles.setAccessibleName("Choose Word styles")
        self.remove_styles = button("Remove", lambda: self.change(word_template=None))
        self.add_row("Word styles", row(self.choose_styles, self.remove_styles, stretch=True))
        self.styles_note = self.add_row("", label(look="muted"))

    def part(self, test: Test) -> Any:
        return self._default_title(), [getattr(self.settings, key) for key in (*self.lines, "logo", "word_template")]

    def show_settings(self, settings: ReportSettings) -> None:
        self.lines["title"].setPlaceholderText(self._default_title())
        for key, field in self.lines.items():
            if " ".join(field.text().split()) != getattr(settings, key):  # a pause in typing must not eat a space
                field.put(getattr(settings, key))
                field.setCursorPosition(0)
        logo = QPixmap()
        if settings.logo and logo.loadFromData(base64.b64decode(settings.logo)):
            smoothly = Qt.TransformationMode.SmoothTransformation
            self.picture.setPixmap(logo.scaled(72, 28, Qt.AspectRatioMode.KeepAspectRatio, smoothly))
        for part in (self.picture, self.remove_logo):
            part.setVisible(settings.logo is not None)
        if template := settings.word_template:
            self.styles_note.setText(f"Word takes its look from {template.file}. The preview and the PDF do not.")
        self.remove_styles.setVisible(template is not None)
        self.show_rows(template is not None, self.styles_note)

    def changes(self) -> dict[str, Any]:
        return {key: field.value() for key, field in self.lines.items()}

    def _default_title(self) -> str:
        project = self.document.project
        try:
            return default_title(project, reported(project))
        except InputError:  # there is nothing to report
            return PRESETS[self.settings.preset].title

    def _choose_logo(self) -> None:
        from engine.importing.logo import read_logo

        if path := dialogs.ask_open_path(self, "Choose a Logo", "Pictures (*.png *.jpg *.jpeg)"):
            with explaining_refusal(self, "The logo was not added."):
                self.change(logo=wait_for(self, f"Reading {path.name}", lambda _: read_logo(path)))

    def _choose_styles(self) -> None:
        kinds = "Word documents and templates (*.docx *.dotx *.docm *.dotm);;All files (*)"
        if path := dialogs.ask_open_path(self, "Choose a Word Document for Its Styles", kinds):
            with explaining_refusal(self, "The styles were not taken."):
                self.change(word_template=wait_for(self, f"Reading {path.name}", lambda _: WordTemplate.read(path)))


class FormatSection(ReportSection):
    """The paper size, and how numbers are printed."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Paper and numbers", folded=True)
        self.fields = {
            "paper": Choice("Paper", "The size of the page", [("letter", "Letter"), ("a4", "A4")]),
            "percent": Choice("Rates", "How rates are printed", [(True, "Percent"), (False, "Proportion")]),
            "decimals": Choice("Decimals", "Places printed. Excel reports keep every digit behind the display."),
        }
        for field in self.fields.values():
            self.add_field(field.accessibleName(), field)

    def part(self, test: Test) -> Any:
        return [getattr(self.settings, key) for key in self.fields]

    def show_settings(self, settings: ReportSettings) -> None:
        def sample(places: int) -> str:
            style = NumberStyle(settings.percent, places)
            return f"{Column('', 'proportion').text(_SAMPLE, style)}, with SEs like {Column('').text(0.3162278, style)}"

        self.fields["decimals"].offer((places, sample(places)) for places in range(2, 7))
        for key, field in self.fields.items():
            field.put(getattr(settings, key))

    def changes(self) -> dict[str, Any]:
        return {key: field.value() for key, field in self.fields.items()}


class PrivacySection(ReportSection):
    """The ranges that stand in for exact percentages in reports, on the clipboard and in a copy for sharing."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Privacy", folded=True)
        tip = "In reports, copied tables and figures, and a copy for sharing. The window still shows exact figures."
        self.on = self.add_field("", Check("Publish students' percentages as ranges", tip))
        tip = "A group of up to this many students has ranges this many percentage points wide, such as 20–40%"
        self.bands = self.add_field(
            "", EntryGrid("Ranges by size of group", ["Students, up to", "Width in points"], tip)
        )
        tip = "In larger groups, percentages this near to 0 or 100 are left open, as in ≤1% and ≥99%"
        self.ends = self.add_field("Open ends in larger groups (%)", CountField("The width of the ends", tip))
        self.reset = button("Reset", self._reset, "Go back to the ranges that Cutline starts with")
        self._reset_row = self.add_row("", row(self.reset, stretch=True))
        self.warning = self.add_row(
            "", label("Exact percentages can give away individual students' results.", "notice")
        )

    def part(self, test: Test) -> Any:
        return self.settings.ranges

    def show_settings(self, settings: ReportSettings) -> None:
        self.on.put(settings.ranges.on)
        self.bands.put([[str(size), str(width)] for size, width in settings.ranges.bands])
        self.ends.put(settings.ranges.ends)

    def arrange(self) -> None:
        self.show_rows(self.on.value(), self.bands, self.ends, self._reset_row)
        self.show_rows(not self.on.value(), self.warning)

    def changes(self) -> dict[str, Any]:
        if not self.on.value():
            return {"ranges": self.settings.ranges.edited(on=False)}
        bands = sorted(typed_pairs(self.bands.value(), "number of students", "width"))
        return {"ranges": RangeRules.checked(bands=bands, ends=self.ends.value())}

    def _reset(self) -> None:
        self.change(ranges=RangeRules())
        self.show_settings(self.settings)
        self._report("")
