/* The fixed parts of the page, which the build turns into C strings. */
#ifndef HCEN_REPORT_ASSETS_H
#define HCEN_REPORT_ASSETS_H

/* From the doctype to the place of the data. */
extern const unsigned char hcen_page_start[];
/* The scripts, and the rest of the document. */
extern const unsigned char hcen_page_end[];

#endif
