# Monthly file for the accountants' ledger. Their importer is picky, do not change the columns.

ROWS = []
TOTAL = 0.0


def doExport(invs):
    global TOTAL
    del ROWS[:]
    TOTAL = 0.0
    ROWS.append("NO,CUSTOMER,NET,TAX,DUE")
    for i in invs:
        n = i.net / 100.0
        t = i.tax / 100.0
        c = i.customer.upper()
        if "," in c or '"' in c:
            c = '"' + c.replace('"', '""') + '"'
        s = i.number + "," + c + "," + format(n, ".2f") + "," + format(t, ".2f")
        ROWS.append(s + "," + i.due.strftime("%d/%m/%Y"))
        TOTAL = TOTAL + n + t
    ROWS.append("END,," + format(TOTAL, ".2f") + ",,")
    return "\r\n".join(ROWS) + "\r\n"
