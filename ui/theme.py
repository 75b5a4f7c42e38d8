"""The application's look. Colours come from the palette, so that dark mode follows the system."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from ui.widgets.tab_order import keep_focus_marked

ACCENT = "#0f6cb0"


def is_dark() -> bool:
    """Whether the application's palette is a dark one."""
    return QApplication.palette().color(QPalette.ColorRole.Base).lightness() < 128


def colour(name: str) -> QColor:
    """Give a colour that suits the palette.

    The roles are text, muted, paper, rule, error, error_fill, notice_fill, emphasis and link.
    """
    palette, dark = QApplication.palette(), is_dark()
    named = {
        "text": palette.color(QPalette.ColorRole.Text).name(),
        "paper": palette.color(QPalette.ColorRole.Base).name(),
        "muted": "#aab2bb" if dark else "#59636e",
        "rule": "#4a5058" if dark else "#d3d8de",
        "error": "#ff9a8f" if dark else "#b3261e",
        "error_fill": "#55272a" if dark else "#fdecea",
        "notice_fill": "#4d4120" if dark else "#fff4d1",
        "link": "#7fc0f0" if dark else ACCENT,
        "emphasis": "#24435e" if dark else "#e1eef9",
    }
    return QColor(named[name])


def apply(application: QApplication) -> None:
    """Style the application, and restyle it whenever the system switches between light and dark."""
    application.setStyle("Fusion")
    _restyle(application)
    application.focusChanged.connect(keep_focus_marked)
    # The old palette is still in force when the signal comes.
    application.styleHints().colorSchemeChanged.connect(lambda _: QTimer.singleShot(0, lambda: _restyle(application)))


def _restyle(application: QApplication) -> None:
    """Set the style sheet for the present palette. A widget chooses its style with its `look` property."""
    c = {
        name: colour(name).name()
        for name in ("muted", "paper", "rule", "error", "error_fill", "notice_fill", "emphasis", "link")
    }
    size = application.font().pointSizeF()
    # Fusion outlines an empty box in a darker shade of the window, which in the dark cannot be seen.
    empty_boxes = f"""
        QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
            border: 1px solid {c["muted"]}; background: {c["paper"]}; width: 12px; height: 12px;
        }}
        QRadioButton::indicator:unchecked {{ border-radius: 7px; }}
    """
    application.setStyleSheet(f"""
        {empty_boxes if is_dark() else ""}
        QLabel[look="title"] {{ font-size: {size * 2.6}pt; font-weight: 600; }}
        QLabel[look="lead"] {{ font-size: {size * 1.2}pt; }}
        QLabel[look="heading"] {{ font-size: {size * 1.1}pt; font-weight: 600; }}
        QLabel[look="job"] {{ font-size: {size * 1.25}pt; font-weight: 600; }}
        QLabel[look="caption"] {{ font-weight: 600; }}
        QLabel[look="muted"] {{ color: {c["muted"]}; }}
        QLabel[look="hint"] {{ color: {c["muted"]}; font-size: {size * 1.15}pt; padding: 48px; }}
        QLabel[look="error"] {{ color: {c["error"]}; background: {c["error_fill"]}; padding: 6px; border-radius: 4px; }}
        QLabel[look="notice"] {{ background: {c["notice_fill"]}; padding: 8px; border-radius: 4px; }}
        QLabel[look="busy"] {{ background: #d8{c["paper"][1:]}; font-size: {size * 1.2}pt; }}
        QMenu::item:disabled {{ color: {c["muted"]}; }}
        QFrame[look="card"] {{ border: 1px solid {c["rule"]}; border-radius: 5px; }}
        QFrame[look="job_card"] {{ background: {c["paper"]}; border: 1px solid {c["rule"]}; border-radius: 7px; }}
        QLineEdit[look="name"] {{
            border: 1px solid transparent; background: transparent; font-weight: 600;
            placeholder-text-color: palette(text);
        }}
        QLineEdit[look="name"]:hover, QLineEdit[look="name"]:focus {{
            border-color: {c["muted"]}; background: {c["paper"]};
        }}
        QScrollArea[look="results"] {{ border-left: 2px solid {c["paper"]}; }}
        QScrollArea[look="results"]:focus {{ border-left-color: {ACCENT}; }}
        QTableView[look="result"] {{ border: solid {c["muted"]}; border-width: 1px 0; }}
        QPushButton[look="primary"] {{
            background: {ACCENT}; color: white; font-weight: 600; border: 2px solid {ACCENT}; border-radius: 4px;
            padding: 5px 20px;
        }}
        QPushButton[look="primary"]:hover {{ background: #0c5a94; }}
        QPushButton[look="primary"]:focus {{ border-color: #7fc0f0; }}
        QPushButton[look="primary"]:disabled {{
            background: {c["rule"]}; border-color: {c["rule"]}; color: {c["muted"]};
        }}
        QPushButton[look="margin"] {{
            background: white; color: {ACCENT}; border: 1px solid #d3d8de; border-radius: 4px; padding: 2px 5px;
        }}
        QPushButton[look="margin"]:hover {{ border-color: {ACCENT}; }}
        QPushButton[look="page"] {{ padding: 3px 11px; border: 1px solid {c["rule"]}; border-radius: 10px; }}
        QPushButton[look="page"]:hover {{ border-color: {ACCENT}; }}
        QPushButton[look="page"]:checked {{ border-color: {ACCENT}; background: {c["emphasis"]}; }}
        QPushButton[look="page"]:focus {{ text-decoration: underline; }}
        QPushButton[look="link"] {{ color: {c["link"]}; border: none; border-radius: 3px; padding: 3px 0; }}
        QPushButton[look="link"]:hover {{ text-decoration: underline; }}
        QPushButton[look="link"]:focus {{ text-decoration: underline; background: {c["emphasis"]}; }}
        QToolButton[look="fold"] {{ border: none; font-size: {size * 1.1}pt; font-weight: 600; padding: 2px 0; }}
        QToolButton[look="fold"]:focus {{ text-decoration: underline; }}
        QToolButton[look="more"]::menu-indicator {{ image: none; }}
        QListWidget[look="roomy"] {{ border: 1px solid {c["rule"]}; padding: 1px; }}
        QListWidget[look="roomy"]:focus {{ border: 2px solid {ACCENT}; padding: 0; }}
        QListWidget[look="roomy"]::item {{ padding: 6px 4px; }}
        QListWidget[look="roomy"]::item:selected {{ background: {ACCENT}; color: white; }}
        QTreeWidget[look="analyses"] {{ border: 1px solid {c["rule"]}; }}
        QTreeWidget[look="analyses"]:focus {{ border-color: {ACCENT}; }}
        QTreeWidget[look="analyses"]::item {{ padding: 2px 0; }}
        QTreeWidget[look="analyses"]::item:disabled {{ color: {c["muted"]}; }}
        QTreeWidget[look="analyses"]::item:selected {{ background: {ACCENT}; color: white; }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
        QTabWidget::pane {{ border: none; }}
        QTabBar::tab {{ margin: 6px 0 6px 6px; padding: 4px 11px; border: 1px solid {c["rule"]}; border-radius: 11px; }}
        QTabBar::tab:hover {{ border-color: {ACCENT}; }}
        QTabBar::tab:selected {{ border-color: {ACCENT}; background: {c["emphasis"]}; }}
        QTabBar::tab:selected:focus {{ text-decoration: underline; }}
        QTabBar[look="main"]::tab {{
            margin: 0; padding: 9px 18px; border: none; border-radius: 0; border-bottom: 3px solid transparent;
        }}
        QTabBar[look="main"]::tab:hover {{ border-bottom-color: {c["rule"]}; }}
        QTabBar[look="main"]::tab:selected {{ border-bottom-color: {ACCENT}; background: {c["emphasis"]}; }}
    """)
