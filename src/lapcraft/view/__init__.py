"""Drawing: pictures, reports and offline pages."""
