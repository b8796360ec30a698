/* The part of the language that is written in Scheme. The build joins the .scm
 * files of this folder into one text. */
#ifndef SCHEME_LIBRARY_LIBRARY_H
#define SCHEME_LIBRARY_LIBRARY_H

extern const char library_text[];

#endif
