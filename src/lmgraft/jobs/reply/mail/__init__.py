"""Mail: reading it, finding the author's own words, joining threads and writing a draft."""
