@rem "npm run rehearse" uses exec so that no shell stands between a signal and the program. Windows has no exec.
@%*
