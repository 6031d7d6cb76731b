<scene version="3.0.0">
  <default name="depth" value="8"/>
  <default name="integrator" value="volpath"/>
  <include filename="view.inc"/>
  <emitter type="constant"><rgb name="radiance" value="0.3"/></emitter>
  <shape type="sphere">
    <point name="center" value="4 5 8"/>
    <float name="radius" value="3"/>
    <emitter type="area"><rgb name="radiance" value="6"/></emitter>
  </shape>
  <shape type="cube">
    <transform name="to_world">
      <scale value="0.8"/>
      <rotate y="1" angle="30"/>
      <translate value="-1.9 0 0"/>
    </transform>
    <bsdf type="null"/>
    <medium type="homogeneous" name="interior">
      <rgb name="sigma_t" value="0.3 0.6 1"/>
      <rgb name="albedo" value="0.9 0.8 0.5"/>
      <float name="scale" value="3"/>
      <phase type="hg"><float name="g" value="0.6"/></phase>
    </medium>
  </shape>
  <shape type="sphere">
    <point name="center" value="0 0 0"/>
    <float name="radius" value="0.8"/>
    <bsdf type="dielectric"/>
    <medium type="homogeneous" name="interior">
      <float name="sigma_t" value="2"/>
      <rgb name="albedo" value="0.2 0.7 0.9"/>
    </medium>
  </shape>
  <shape type="cube">
    <transform name="to_world"><scale value="0.9"/><translate value="1.9 0 0"/></transform>
    <bsdf type="null"/>
    <medium type="heterogeneous" name="interior">
      <volume type="gridvolume" name="sigma_t">
        <string name="filename" value="smoke.vol"/>
        <transform name="to_world"><scale value="1.8"/><translate value="1 -0.9 -0.9"/></transform>
      </volume>
      <float name="scale" value="6"/>
      <float name="albedo" value="0.3"/>
    </medium>
  </shape>
</scene>
