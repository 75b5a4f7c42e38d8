"""Reading a vendor's delivery: any number of files and sheets, with the items, cuts, tables and students of many tests.

`sheets` tells what each sheet holds, `parts` divides the sheets by test, `matching` finds each part's test, and
`items`, `cuts` and `students` read the parts. `choices` holds what the analyst has answered or corrected, and
`finding` picks out a single test's table.
"""
