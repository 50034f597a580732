"""What people look at: pictures, videos, the report and RViz's markers. Nothing here decides."""
