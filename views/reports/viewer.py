"""Reading a PDF in the window, so that a signer sees what they sign and no draft needs a file."""

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtPdf import QPdfDocument
from PySide6.QtPdfWidgets import QPdfView
from PySide6.QtWidgets import QDialog, QWidget

from views.kit.widgets import column


class PdfView(QPdfView):
    def __init__(self, pdf: bytes) -> None:
        super().__init__()
        document = QPdfDocument(self)
        source = QBuffer(document)
        source.setData(pdf)
        source.open(QBuffer.OpenModeFlag.ReadOnly)
        document.load(source)
        self.setDocument(document)
        self.setPageMode(QPdfView.PageMode.MultiPage)
        self.setZoomMode(QPdfView.ZoomMode.FitToWidth)


def show_pdf(parent: QWidget, title: str, pdf: bytes) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLayout(column(PdfView(pdf)))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(880, max(600, parent.window().height() - 40))
    dialog.show()
