// Package table reads tables as people save them, and writes them.
//
// It reads delimited text, JSON, JSON Lines, Markdown and XLSX, told apart by
// content. A file is streamed: memory is bounded by the rows that the caller
// keeps, and by a workbook's distinct texts. A cell keeps the text that the file
// gives it. Whatever is left out or guessed is told in a Note.
package table
