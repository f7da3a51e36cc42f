// Where the core finds its data.

#if PREFIX_UPDATES
#define WIDEST PREFIX_VARIABLES

// Each public function describes the matrices anew, as the solver may have been copied.
typedef struct {
  Data data;
  Penalties penalties;
} Form;

#define data_of(w) (&((const Form*)(w)->form.at)->data)
#define penalties_of(w) (&((const Form*)(w)->form.at)->penalties)
#else
#define entries_of(M) entries
#define span_at(M, i) row_spans[(M)->at + (i)]
#define is_listed(M) (LISTED > 0 && (M)->layout == LISTS_COLUMNS)
#define is_whole(M) ((M)->layout >= WHOLE_ROWS)
#define is_transposed(M) ((M)->layout == WHOLE_COLUMNS)
#define diagonal_rows(M) (M)->diagonal
#define column_at(start, at) (listed_columns + (start))[at]
#define data_of(w) ((void)(w), &data)
#define penalties_of(w) (&penalties[PENALTY_SETS > 1 ? (w)->penalty_set : 0])
#endif
