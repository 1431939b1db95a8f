"""A project as `crewai create` lays it out."""
