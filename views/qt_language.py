"""Qt's own words, as in its file dialogs and context menus."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator

from engines.i18n import current_language


def translate_qt() -> None:
    application = QCoreApplication.instance()
    assert application
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if current_language() == "zh" and translator.load("qtbase_zh_CN", folder):
        application.installTranslator(translator)
