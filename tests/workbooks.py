import io

import openpyxl


def workbook(**sheets):
    """The bytes of an .xlsx file with these rows in its sheets."""
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
