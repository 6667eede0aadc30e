from engines.i18n import N_

KIND, TITLE, DRIVER = "imported", N_("Imported outputs"), ""  # replayed from the test's evidence
