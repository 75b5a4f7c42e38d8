"""Year on year: this year's figures beside last year's, with the changes that chance does not explain."""
