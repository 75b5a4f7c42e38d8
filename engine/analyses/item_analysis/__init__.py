"""Item analysis: difficulty, discrimination, DIF, fit and local dependence, from students' responses."""
