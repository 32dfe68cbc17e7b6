// Package catalog says what secrets look like, where they live and which
// commands print them, and holds the one matcher. Each of the three is a table:
// a new row serves the audit, the scanner and the guard alike.
//
// The tables are plain data. What the matcher derives from them is built on
// first use, because the hook starts on every tool call.
package catalog
