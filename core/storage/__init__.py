"""Where files come from and go to: folders, Azure, S3, FTP and the web."""
