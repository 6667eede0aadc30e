"""The main window: a sidebar, and the page that it points at."""

from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QFrame, QListWidget, QListWidgetItem, QMainWindow, QStackedWidget

from app import preferences
from app.commissions.records import Commission
from app.record.workspace import Workspace
from app.testing.records import Test
from engines.errors import InputError, explain
from engines.i18n import LANGUAGE_NAMES, N_, Language, _, current_language, set_language
from views.desk import Desk, Page
from views.kit.theme import COLOURS, icon
from views.kit.widgets import button, column, confirm, holder, label, row
from views.qt_language import translate_qt

# A page's name, its title and its icon. views/pages/<name>.py has its class as PAGE.
PAGES = (
    ("commissions", N_("Commissions"), "clipboard-text-outline"),
    ("models", N_("Models"), "cube-outline"),
    ("data", N_("Data"), "database-outline"),
    ("run", N_("Run"), "play-circle-outline"),
    ("entry", N_("Entry"), "form-textbox"),
    ("rating", N_("Rating"), "account-star-outline"),
    ("results", N_("Results"), "chart-bar"),
    ("reports", N_("Reports"), "file-certificate-outline"),
)
_NAMES = [name for name, _title, _icon in PAGES]


class MainWindow(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.resize(1320, 740)
        for number, name in enumerate(_NAMES[:9], 1):
            QShortcut(QKeySequence(f"Ctrl+{number}"), self).activated.connect(lambda name=name: self.show_page(name))
        self._use(workspace)

    def _use(self, workspace: Workspace) -> None:
        self.desk = Desk(self, workspace)
        self.desk.go_to.connect(self.show_page)
        self.setWindowTitle(f"{workspace.folder.name} — 衡鉴 Hengjian")
        has_only_single_tests = workspace.latest(Test) and not workspace.latest(Commission)
        self._build("results" if has_only_single_tests else "commissions")

    def _build(self, first_page: str) -> None:
        self._pages: dict[str, Page] = {}
        self._stack, self._navigation = QStackedWidget(), QListWidget()
        self._navigation.setAccessibleName(_("Pages"))
        self._navigation.setIconSize(QSize(20, 20))
        self._navigation.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for _name, title, icon_name in PAGES:
            self._navigation.addItem(QListWidgetItem(icon(icon_name, COLOURS.sidebar_text), f" {_(title)}"))
        self._navigation.currentRowChanged.connect(lambda position: self.show_page(_NAMES[position]))
        self.setCentralWidget(holder(row(self._sidebar(), self._stack, grow=self._stack, spacing=0)))
        self.show_page(first_page)

    def _sidebar(self) -> QFrame:
        other: Language = "en" if current_language() == "zh" else "zh"
        workspace = self.desk.workspace
        layout = column(
            label("衡鉴 Hengjian", "title"),
            self._navigation,
            label(_("Workspace: {name}", name=workspace.folder.name), wrap=True),
            button(_("Open workspace…"), self._choose_workspace),
            label(_("Operator: {name}", name=workspace.operator), wrap=True),
            button(_("Operators…"), self._change_operator),
            button(LANGUAGE_NAMES[other], lambda: self.switch_language(other)),
            grow=self._navigation,
            spacing=8,
        )
        layout.setContentsMargins(14, 18, 14, 14)
        sidebar = QFrame()
        sidebar.setObjectName("sidebar")
        sidebar.setFixedWidth(184)
        sidebar.setLayout(layout)
        return sidebar

    @property
    def page_name(self) -> str:
        return _NAMES[self._navigation.currentRow()]

    def show_page(self, name: str, subject: object = None) -> Page:
        if name not in self._pages:
            self._pages[name] = import_module(f"views.pages.{name}").PAGE(self.desk)
            self._stack.addWidget(self._pages[name])
        page = self._pages[name]
        if subject is not None:
            page.reveal(subject)
        self._stack.setCurrentWidget(page)
        self._navigation.setCurrentRow(_NAMES.index(name))
        return page

    def switch_language(self, language: Language) -> None:
        """Runs carry on, since they belong to the desk."""
        set_language(language)
        translate_qt()
        self._build(self.page_name)
        preferences.save_preferences(language=language)

    def _change_operator(self) -> None:
        from views.commissions.operators import OperatorsDialog

        OperatorsDialog(self, self.desk, self._act_as).open()

    def _act_as(self, operator: str) -> None:
        self.desk.workspace.operator = operator
        preferences.save_preferences(operator=operator)
        self._build(self.page_name)

    def _may_stop_work(self) -> bool:
        question = _("A test is running. Stop it? What is finished is kept, and it can be resumed.")
        return not self.desk.runs.job or confirm(self, question, _("Stop"))

    def _choose_workspace(self) -> None:
        title = _("Choose a workspace, or an empty folder for a new one")
        if folder := QFileDialog.getExistingDirectory(self, title, str(self.desk.workspace.folder.parent)):
            self.open_workspace(Path(folder))

    def open_workspace(self, folder: Path) -> None:
        if not self._may_stop_work():
            return
        try:
            workspace = Workspace(folder, self.desk.workspace.operator)
        except (InputError, OSError) as error:
            self._pages[self.page_name].notice.error(explain(error))
            return
        self.desk.close()
        self.desk.deleteLater()
        self._use(workspace)
        preferences.remember_workspace(folder)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_stop_work():
            self.desk.close()
        else:
            event.ignore()
