"""Everything DBE Atlas does, apart from drawing pages. Never imports Streamlit."""
