"""The window's pages. views/pages/<name>.py has its class as PAGE."""

from engines.i18n import N_

# In the order of the work: a page's name, its title, its icon and its page of the manual.
PAGES = (
    ("overview", N_("Overview"), "view-dashboard-outline", "plans"),
    ("commissions", N_("Commissions"), "clipboard-text-outline", "plans"),
    ("models", N_("Models"), "cube-outline", "models"),
    ("devices", N_("Devices"), "cellphone", "terminals"),
    ("data", N_("Data"), "database-outline", "library"),
    ("run", N_("Run"), "play-circle-outline", "methods"),
    ("entry", N_("Entry"), "form-textbox", "apis"),
    ("rating", N_("Rating"), "account-star-outline", "rating"),
    ("judging", N_("Judging"), "scale-balance", "judging"),
    ("results", N_("Results"), "chart-bar", "results"),
    ("reports", N_("Reports"), "file-certificate-outline", "reports"),
)
