"""An analysis as people read it: sentences, the HTML report and the workbook."""
