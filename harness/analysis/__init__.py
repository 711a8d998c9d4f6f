"""Has a judge find the move at which each lost game turned."""
